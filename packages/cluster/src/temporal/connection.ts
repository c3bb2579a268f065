import { messageOf } from '@baton/shared/internal'
import type * as Client from '@temporalio/client'
import type * as Workers from '@temporalio/worker'
import { optionalPackage } from './optional-package.js'
import type { Destination } from '../protocol/queue.js'
import type { TemporalSettings } from '../protocol/temporal.js'

const INSTALL = '@temporalio/client @temporalio/worker'
const PROBE_MS = 5000

export const clients = optionalPackage<typeof Client>('@temporalio/client', 'Temporal', INSTALL)
export const workers = optionalPackage<typeof Workers>('@temporalio/worker', 'Temporal', INSTALL)

/** Baton reports faults in its own words, so Temporal's library logs nothing. */
export const quietLogger = new workers.DefaultLogger('ERROR', () => undefined)

export const optionsOf = ({
  address,
  apiKey,
  tls,
}: Omit<TemporalSettings, 'namespace'>): Workers.NativeConnectionOptions &
  Client.ConnectionOptions => ({
  address,
  apiKey,
  tls: tls && {
    serverRootCACertificate: tls.ca,
    clientCertPair: tls.cert && tls.key && { crt: tls.cert, key: tls.key },
  },
})

/** It tries only once, since only the first failure names its cause, such as a bad certificate. */
const probe = async ({ namespace, ...settings }: TemporalSettings): Promise<void> => {
  const connection = clients.Connection.lazy({ ...optionsOf(settings), interceptors: [] })
  await connection
    .withDeadline(Date.now() + PROBE_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    )
    .finally(() => connection.close())
}

/** Rejects with one line unless the namespace answers. */
export const connect = async (settings: TemporalSettings): Promise<Workers.NativeConnection> => {
  const { address, namespace } = settings
  try {
    await probe(settings)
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
    throw new Error(`Cannot reach Temporal at ${address}, namespace ${namespace}: ${cause}`, {
      cause: error,
    })
  }
}

export const queueOf = ({ type, name }: Destination): string =>
  type === 'pool' ? `baton-turns:${name}` : `baton-worker:${name}`
