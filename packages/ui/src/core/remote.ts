import type { Result } from '@baton/shared'

/** Something that comes from the server. */
export type Remote<A> =
  | { readonly type: 'loading' }
  | { readonly type: 'loaded'; readonly value: A }
  | { readonly type: 'failed'; readonly detail: string }

export const loading: Remote<never> = { type: 'loading' }

export const loaded = <A>(value: A): Remote<A> => ({ type: 'loaded', value })

export const fromResult = <A>(result: Result<A>): Remote<A> =>
  result._tag === 'Right' ? loaded(result.right) : { type: 'failed', detail: result.left.detail }

export const valueOf = <A>(remote: Remote<A>): A | null =>
  remote.type === 'loaded' ? remote.value : null

export const mapRemote = <A, B>(remote: Remote<A>, change: (value: A) => B): Remote<B> =>
  remote.type === 'loaded' ? loaded(change(remote.value)) : remote
