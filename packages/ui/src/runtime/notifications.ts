const KEY = 'baton.notify'

const isSupported = (): boolean => 'Notification' in window

export const isNotifying = (): boolean =>
  isSupported() && Notification.permission === 'granted' && localStorage.getItem(KEY) === 'on'

export const setNotifying = async (wanted: boolean): Promise<void> => {
  if (wanted && !(isSupported() && (await Notification.requestPermission()) === 'granted'))
    throw new Error("the browser does not allow notifications. Allow them in this site's settings.")
  localStorage.setItem(KEY, wanted ? 'on' : 'off')
}

export const notify = (title: string, body: string, tag: string, onClick: () => void): void => {
  const notification = new Notification(title, { body, tag })
  notification.onclick = () => {
    notification.close()
    focus()
    onClick()
  }
}

/** Calls back in one tab at a time. The lock is held for good, and passes on when the tab closes. */
export const whenLookout = (become: () => void): void => {
  // Locks exist only on localhost and over HTTPS.
  if (!('locks' in navigator)) return
  void navigator.locks.request('baton.lookout', () => new Promise(() => become()))
}
