import { statSync } from 'node:fs'
import type { Environment } from '../environment.js'
import { mountArguments } from './mounts.js'
import type { Sandbox } from './sandbox.js'

/** A text that changes whenever a sandbox that is opened now would differ from one that is open. */
export const describeSandbox = (sandbox: Sandbox, env: Environment): string => {
  const { mounts, variables, hosts, relay, servedPorts } = sandbox
  // A mount goes on showing a file or a folder that has since been replaced.
  const inodes = mounts.map(
    ({ path, from = path }) => statSync(from, { throwIfNoEntry: false })?.ino,
  )
  const files = mountArguments(mounts, env)
  return JSON.stringify([files, inodes, variables, hosts, relay?.url, servedPorts])
}
