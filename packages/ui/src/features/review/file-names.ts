import type { FileChange } from '@baton/shared'

/** A control character in a name shows as its symbol, so that two names never look alike. */
export const visibleName = (path: string): string =>
  path.replace(/\p{Cc}/gu, (char) => String.fromCharCode(0x2400 + Math.min(char.charCodeAt(0), 33)))

export const changeName = ({ path, oldPath }: Pick<FileChange, 'path' | 'oldPath'>): string =>
  visibleName(oldPath === null ? path : `${oldPath} → ${path}`)
