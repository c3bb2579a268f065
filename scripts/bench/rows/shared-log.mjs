import { execFileSync } from 'node:child_process'
import { root } from '../../lib/steps.mjs'

// In a process of its own, which reads the store's source and finds the optional packages.
export default async () =>
  void execFileSync(
    process.execPath,
    ['--conditions=baton-source', '--import', 'tsx', 'scripts/bench/shared-log.mjs'],
    {
      cwd: root,
      env: { ...process.env, NODE_PATH: process.env.CLUSTER_MODULES },
      stdio: 'inherit',
    },
  )
