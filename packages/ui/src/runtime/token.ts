// The token lives in this origin's storage. A cookie would go to every other port of localhost too.
const KEY = 'baton.token'

export const saveToken = (token: string): void => localStorage.setItem(KEY, token)

export const savedToken = (): string | null => localStorage.getItem(KEY)

/** The token in the address, which is taken out of the address bar and the history. */
export const takeTokenFromAddress = (): string | null => {
  const token = new URLSearchParams(location.hash.slice(1)).get('token')
  if (token) history.replaceState(null, '', location.pathname + location.search)
  return token
}
