// The one place where the page holds state and touches the world.
import { createClient, type Client } from '@baton/shared'
import { messageOf } from '@baton/shared/internal'
import { render } from 'lit'
import { shortcutOf } from '../app/actions.js'
import { streamOf, titleOf, type Stream } from '../app/model.js'
import { draftsOf } from '../app/navigation.js'
import { init, TOKEN_KEY, update, type Msg } from '../app/update.js'
import { view } from '../app/view.js'
import { keepingFocus } from '../controls/keep-focus.js'
import type { Cmd, Send } from '../core/index.js'
import { draftKeeper } from './drafts.js'
import { hasPopUp, isTyping, keyName } from './keys.js'
import { isNotifying, whenLeader } from './notifications.js'
import { failed, perform } from './perform.js'

const TICK_MS = 1000
const NOT_KEPT = "The browser's storage is full, so a reload would lose what you have typed."

const clientFor = (token: string | null): Client =>
  createClient({ baseUrl: location.origin, token: token ?? '' })

/** Keeps one event stream open: the one that was last asked for. */
const streamKeeper = (send: Send<Msg>): ((stream: Stream | null) => void) => {
  let current = { key: 'null', controller: new AbortController() }
  return (stream) => {
    const key = JSON.stringify(stream)
    if (key === current.key) return
    current.controller.abort()
    current = { key, controller: new AbortController() }
    if (!stream) return
    void clientFor(stream.token).follow({
      query: { focus: stream.focus },
      signal: current.controller.signal,
      onEvent: (event) => send({ type: 'Streamed', event }),
      onConnection: (connection) => send({ type: 'ConnectionChanged', connection }),
    })
  }
}

/** The path of a plain click on a link to one of our own pages. */
const ownLinkOf = (event: MouseEvent): string | null => {
  const link = event.target instanceof Element ? event.target.closest('a') : null
  const plain =
    event.button === 0 && !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey)
  return link && plain && !link.target && link.origin === location.origin ? link.pathname : null
}

export const runPage = (root: HTMLElement, firstPath: string): void => {
  const isVisible = (): boolean => document.visibilityState === 'visible'
  let model = init({
    path: firstPath,
    token: localStorage.getItem(TOKEN_KEY),
    visible: isVisible(),
    notifying: isNotifying(),
    nowMs: Date.now(),
    tabId: crypto.getRandomValues(new Uint32Array(3)).join('-'),
  })
  let frame = 0

  const draw = (): void => {
    cancelAnimationFrame(frame)
    frame = 0
    keepingFocus(() => render(view(model, send), root))
  }

  const report = (error: unknown): void => send(failed(messageOf(error)))
  const run = (cmd: Cmd): void => void perform(clientFor(model.token), cmd, send).catch(report)

  const send = (msg: Msg): void => {
    const [next, cmds] = update(model, msg)
    model = next
    // Events can arrive by the thousand, so they are drawn once a frame. A click is drawn at once.
    const isFrequent = msg.type === 'Streamed' || msg.type === 'Ticked'
    if (isFrequent) frame ||= requestAnimationFrame(draw)
    else draw()
    if (!isFrequent) saveDrafts()
    const title = titleOf(model)
    if (document.title !== title) document.title = title
    keepStream(streamOf(model))
    cmds.forEach(run)
  }
  const keepStream = streamKeeper(send)
  const keepDrafts = draftKeeper((key, text) => send({ type: 'StorageRead', key, text }))
  const saveDrafts = (): void => {
    try {
      keepDrafts(draftsOf(model))
    } catch {
      send({ type: 'Announced', text: NOT_KEPT })
    }
  }

  const signInFromAddress = (): void => {
    const text = new URLSearchParams(location.hash.slice(1)).get('token')
    if (!text) return
    // The token must not stay in the address bar or the history.
    history.replaceState(null, '', location.pathname + location.search)
    send({ type: 'TypedToken', text })
    send({ type: 'SubmittedToken' })
  }

  root.addEventListener('click', (event) => {
    const path = ownLinkOf(event)
    if (path === null) return
    event.preventDefault()
    run({ type: 'Navigate', path })
  })
  addEventListener('keydown', (event) => {
    if (event.defaultPrevented || event.isComposing || !event.key) return
    const isEscape = event.key === 'Escape' && !event.repeat && !hasPopUp()
    if (isEscape) return send({ type: 'PressedEscape' })
    const msg = shortcutOf(model, keyName(event), isTyping(event))
    if (!msg) return
    event.preventDefault()
    send(msg)
  })
  addEventListener('popstate', () => run({ type: 'Navigate', path: location.pathname }))
  addEventListener('hashchange', signInFromAddress)
  document.addEventListener('visibilitychange', () =>
    send({ type: 'VisibilityChanged', visible: isVisible() }),
  )
  addEventListener('storage', ({ key, newValue }) => {
    send({ type: 'NotifyingChanged', notifying: isNotifying() })
    if (key) send({ type: 'StorageRead', key, text: newValue ?? '' })
  })
  whenLeader(() => send({ type: 'BecameLeader' }))
  setInterval(() => send({ type: 'Ticked', nowMs: Date.now() }), TICK_MS)
  send({ type: 'AddressChanged', path: firstPath })
  signInFromAddress()
}
