import { match } from '@baton/shared/internal'
import * as t from 'io-ts'

const SystemError = t.partial({ code: t.unknown, cause: t.unknown })

/** Node's codes, SQLite's, and PostgreSQL's `disk_full`. */
const DISK_FULL_CODES: readonly unknown[] = ['ENOSPC', 'EDQUOT', 'SQLITE_FULL', '53100']

/** Whether an error, or its cause, says that a write found no room. */
export const isDiskFull = (error: unknown): boolean => {
  const { code, cause } = match(SystemError, error) ?? {}
  // SQLite reports a quota, a limit on file size and a WAL index that cannot grow as I/O errors.
  if (DISK_FULL_CODES.includes(code) || String(code).startsWith('SQLITE_IOERR')) return true
  return cause !== undefined && isDiskFull(cause)
}
