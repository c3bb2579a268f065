import { readFileSync } from 'node:fs'
import type { TemporalSettings } from '@baton/cluster'
import { messageOf } from '@baton/shared/internal'
import { usageError } from '../core/terminal.js'

export interface TemporalFlags {
  readonly temporalNamespace?: string
  readonly temporalApiKey?: string
  readonly temporalTls?: boolean
  readonly temporalTlsCa?: string
  readonly temporalTlsCert?: string
  readonly temporalTlsKey?: string
}

/** Less a byte-order mark, which hides a certificate's first line. */
const fileFor = (flag: string, path?: string): Buffer | undefined => {
  try {
    return path ? Buffer.from(new TextDecoder().decode(readFileSync(path))) : undefined
  } catch (error) {
    throw usageError(`Cannot read the file of ${flag}: ${messageOf(error)}`)
  }
}

export const temporalSettings = (address: string, flags: TemporalFlags): TemporalSettings => {
  const { temporalNamespace: namespace = 'default', temporalApiKey: apiKey } = flags
  const ca = fileFor('--temporal-tls-ca', flags.temporalTlsCa)
  const cert = fileFor('--temporal-tls-cert', flags.temporalTlsCert)
  const key = fileFor('--temporal-tls-key', flags.temporalTlsKey)
  if (Boolean(cert) !== Boolean(key))
    throw usageError('Give --temporal-tls-cert and --temporal-tls-key together.')
  const usesTls = flags.temporalTls || apiKey || ca || cert
  return { address, namespace, apiKey, tls: usesTls ? { ca, cert, key } : undefined }
}
