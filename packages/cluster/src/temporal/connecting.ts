import { messageOf } from '@baton/shared/internal'
import type * as Client from '@temporalio/client'
import type * as Workers from '@temporalio/worker'
import { optionalPackage } from '../optional.js'
import type { TemporalSettings } from '../temporal.js'

const INSTALL = '@temporalio/client @temporalio/worker'

export const clients = optionalPackage<typeof Client>('@temporalio/client', 'Temporal', INSTALL)
export const workers = optionalPackage<typeof Workers>('@temporalio/worker', 'Temporal', INSTALL)

/** Baton says what matters in its own words, and handles the signals itself. */
export const quietLogger = new workers.DefaultLogger('ERROR', () => undefined)

const optionsOf = ({
  address,
  apiKey,
  tls,
}: TemporalSettings): Workers.NativeConnectionOptions & Client.ConnectionOptions => ({
  address,
  apiKey,
  tls: tls && {
    serverRootCACertificate: tls.ca,
    clientCertPair: tls.cert && tls.key && { crt: tls.cert, key: tls.key },
  },
})

/** Rejects with one line unless the namespace answers. */
export const connect = async (
  settings: TemporalSettings,
): Promise<{ connection: Client.Connection; native: Workers.NativeConnection }> => {
  const { address, namespace } = settings
  const connection = clients.Connection.lazy({ ...optionsOf(settings), connectTimeout: '5 s' })
  try {
    await connection.ensureConnected()
    await connection.withDeadline(Date.now() + 5000, () =>
      connection.workflowService.describeNamespace({ namespace }),
    )
    // It keeps the process alive, so it comes only once Temporal is known to be there.
    workers.Runtime.install({
      logger: quietLogger,
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    })
    return { connection, native: await workers.NativeConnection.connect(optionsOf(settings)) }
  } catch (error) {
    await connection.close()
    throw new Error(
      `Cannot reach Temporal at ${address}, namespace ${namespace}: ${messageOf(error).replace(/\s+/g, ' ')}`,
      { cause: error },
    )
  }
}

export const queueOfPool = (pool: string): string => `baton-turns:${pool}`
