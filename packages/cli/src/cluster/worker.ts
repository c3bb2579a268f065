import { createHash } from 'node:crypto'
import { realpath } from 'node:fs/promises'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { availableProviders } from '@baton/agents'
import { startWorker } from '@baton/cluster'
import { messageOf } from '@baton/shared/internal'
import { lockFile } from '@baton/store'
import { dataDirAt, makeFolder } from '../core/data-folder.js'
import { version } from '../core/installation.js'
import { stopSignal } from '../core/stop-signal.js'
import { exitCodes, fail, print, printStatus, report, usageError } from '../core/terminal.js'
import { temporalSettings, type TemporalFlags } from './temporal-flags.js'

export interface WorkerFlags extends TemporalFlags {
  readonly server: readonly string[]
  readonly temporalAddress: string
  readonly name?: string
  readonly providers?: readonly string[]
  readonly maxAgents: number
  readonly snapshotSeconds: number
  readonly drainSeconds: number
  readonly dataDir?: string
}

const split = (values: readonly string[]): readonly string[] =>
  values.flatMap((it) => it.split(/[\s,]+/)).filter(Boolean)

export const worker = async (flags: WorkerFlags): Promise<number> => {
  const token = process.env.BATON_TOKEN
  if (!token) throw usageError("A worker needs BATON_TOKEN, set to the servers' own.")
  const serverUrls = split(flags.server)
  const odd = serverUrls.find((url) => !/^https?:\/\//i.test(url) || !URL.canParse(url))
  if (odd) throw usageError(`--server takes URLs such as http://baton-1:4870, not ${odd}.`)
  const here = availableProviders(process.env)
  const providers = flags.providers ? [...new Set(split(flags.providers))] : here
  const absent = providers.find((name) => !here.includes(name))
  const has = `It has ${here.join(', ')}.`
  if (absent) throw usageError(`This machine does not have the provider ${absent}. ${has}`)
  // A folder of its own, because a worker clears its worktrees and a server's are the only copy.
  const asked = join(dataDirAt(flags.dataDir), 'worker')
  await makeFolder(asked)
  const dataDir = await realpath(asked)
  const unlock = lockFile(join(dataDir, 'lock'))
  if (!unlock)
    return fail(`Another worker is using ${dataDir}. Choose another folder with --data-dir.`)
  const name =
    flags.name ?? `${hostname()}-${createHash('sha256').update(dataDir).digest('hex').slice(0, 4)}`
  const { ended, drain, halt } = await startWorker({
    name,
    version,
    dataDir,
    token,
    providers,
    report,
    serverUrls,
    capacity: flags.maxAgents,
    snapshotMs: flags.snapshotSeconds * 1000,
    drainMs: flags.drainSeconds * 1000,
    temporal: temporalSettings(flags.temporalAddress, flags),
  })
  void stopSignal(halt).then(
    () => (printStatus('Draining: running turns go on. A second signal hands them back.'), drain()),
  )
  print(`The worker ${name} is taking turns for ${providers.join(', ')}.`)
  const failure = await ended.then(() => null, messageOf)
  unlock()
  // Temporal's library keeps the process alive for as long as it cannot reach its server.
  return process.exit(failure === null ? exitCodes.done : fail(failure))
}
