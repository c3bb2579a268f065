const KEY = 'baton.notify'

const isSupported = (): boolean => 'Notification' in window

export const isNotifying = (): boolean =>
  isSupported() && Notification.permission === 'granted' && localStorage.getItem(KEY) === 'on'

export const requestPermission = async (): Promise<boolean> =>
  isSupported() && (await Notification.requestPermission()) === 'granted'

export const saveNotifying = (isOn: boolean): void => localStorage.setItem(KEY, isOn ? 'on' : 'off')

export const notify = (title: string, body: string, tag: string, onClick: () => void): void => {
  const notification = new Notification(title, { body, tag })
  notification.onclick = () => {
    notification.close()
    focus()
    onClick()
  }
}

/** Elects one tab as the leader. It holds the lock until it closes, and then another gets it. */
export const whenLeader = (become: () => void): void => {
  // Locks exist only on localhost and over HTTPS.
  if (!('locks' in navigator)) return
  void navigator.locks.request('baton.lookout', () => new Promise(() => become()))
}
