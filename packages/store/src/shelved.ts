// The parts of a store that are no more than values on its shelf.
import { Settings } from '@baton/shared'
import { defaultSettings, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { storedJson } from './rows.js'
import type { Commit, KeyValueStore, ValueKind, Store } from './store.js'

const Request = struct({ fingerprint: t.string, taskId: t.string })

type Shelved =
  | 'findRequest'
  | 'writeBundle'
  | 'readBundle'
  | 'readSettings'
  | 'writeSettings'
  | 'isTrusted'
  | 'setTrusted'

export const shelved = (shelf: KeyValueStore): Pick<Store, Shelved | 'keyValues'> => {
  const read = async <A>(
    codec: t.Decoder<unknown, A>,
    kind: ValueKind,
    key: string,
  ): Promise<A | null> => {
    const value = await shelf.get(kind, key)
    return value === null ? null : storedJson(codec, value)
  }
  return {
    keyValues: shelf,
    findRequest: (key) => read(Request, 'request', key),
    writeBundle: (hash, code) => shelf.put('bundle', hash, JSON.stringify(code)),
    readBundle: (hash) => read(t.string, 'bundle', hash),
    readSettings: async () => (await read(Settings, 'settings', 'user')) ?? defaultSettings,
    writeSettings: (settings) => shelf.put('settings', 'user', JSON.stringify(settings)),
    isTrusted: async (repo) => (await shelf.get('trust', repo)) !== null,
    setTrusted: (repo, trusted) =>
      trusted ? shelf.put('trust', repo, 'true') : shelf.remove('trust', repo),
  }
}

/** A commit's request as it goes on the shelf. */
export const requestValue = ({ streamId: taskId, request }: Commit): string =>
  JSON.stringify({ fingerprint: request?.fingerprint, taskId })
