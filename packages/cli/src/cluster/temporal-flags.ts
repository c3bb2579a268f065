import { readFileSync } from 'node:fs'
import type { TemporalSettings } from '@baton/cluster'
import { usageError } from '../terminal.js'

export interface TemporalFlags {
  readonly temporalNamespace?: string
  readonly temporalApiKey?: string
  readonly temporalTls?: boolean
  readonly temporalTlsCa?: string
  readonly temporalTlsCert?: string
  readonly temporalTlsKey?: string
}

export const temporalSettings = (address: string, flags: TemporalFlags): TemporalSettings => {
  const { temporalNamespace: namespace = 'default', temporalApiKey: apiKey } = flags
  const [ca, cert, key] = [flags.temporalTlsCa, flags.temporalTlsCert, flags.temporalTlsKey].map(
    (file) => (file ? readFileSync(file) : undefined),
  )
  if (Boolean(cert) !== Boolean(key))
    throw usageError('Give --temporal-tls-cert and --temporal-tls-key together.')
  return {
    address,
    namespace,
    apiKey,
    tls: flags.temporalTls || apiKey || ca || cert ? { ca, cert, key } : undefined,
  }
}
