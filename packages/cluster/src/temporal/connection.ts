import { createRequire } from 'node:module'
import { messageOf } from '@baton/shared/internal'
import type * as Client from '@temporalio/client'
import type * as Workers from '@temporalio/worker'
import type { Destination, TemporalSettings } from '../protocol/queue.js'

const PROBE_MS = 5000

export const requireHere = createRequire(import.meta.url)

/** A plain install leaves Temporal's packages out. */
const load = <A>(name: string): A => {
  try {
    requireHere.resolve(name)
  } catch {
    const install = 'npm install @temporalio/client @temporalio/worker'
    throw new Error(`Temporal needs the package ${name}. Install it beside Baton: ${install}`)
  }
  return requireHere(name)
}

export const clients = load<typeof Client>('@temporalio/client')
export const workers = load<typeof Workers>('@temporalio/worker')

/** Baton reports faults in its own words, so Temporal's library logs nothing. */
export const quietLogger = new workers.DefaultLogger('ERROR', () => undefined)

type ConnectionOptions = Workers.NativeConnectionOptions & Client.ConnectionOptions

export const optionsOf = ({ address, apiKey, tls }: TemporalSettings): ConnectionOptions => ({
  address,
  apiKey,
  tls: tls && {
    serverRootCACertificate: tls.ca,
    clientCertPair: tls.cert && tls.key && { crt: tls.cert, key: tls.key },
  },
})

/** Rejects unless the namespace answers in time. */
export const probe = (client: Client.Connection, namespace: string, ms: number): Promise<unknown> =>
  client.withDeadline(Date.now() + ms, () =>
    client.workflowService.describeNamespace({ namespace }),
  )

/** Rejects with one line unless the namespace answers. */
export const connect = async (settings: TemporalSettings): Promise<Workers.NativeConnection> => {
  const { address, namespace } = settings
  try {
    // It tries only once, since only the first failure names its cause, such as a bad certificate.
    const oneTry = clients.Connection.lazy({ ...optionsOf(settings), interceptors: [] })
    await probe(oneTry, namespace, PROBE_MS).finally(() => oneTry.close())
    // It keeps the process alive, so it comes only once Temporal is known to be there.
    workers.Runtime.install({
      logger: quietLogger,
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    })
    return await workers.NativeConnection.connect(optionsOf(settings))
  } catch (error) {
    const cause = messageOf(error)
      .replace(/^.*Last error: (Error: )?|Resolution note:\s*$/g, '')
      .replace(/\s+/g, ' ')
    const message = `Cannot reach Temporal at ${address}, namespace ${namespace}: ${cause}`
    throw new Error(message, { cause: error })
  }
}

export const queueOf = ({ type, name }: Destination): string =>
  type === 'pool' ? `baton-turns:${name}` : `baton-worker:${name}`
