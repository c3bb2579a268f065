// The one place where the page holds state and touches the world.
import { createClient, type Client } from '@baton/shared'
import { messageOf } from '@baton/shared/internal'
import { render } from 'lit'
import { streamOf, titleOf, type Stream } from '../app/model.js'
import { init, TOKEN_KEY, update, type Msg } from '../app/update.js'
import { view } from '../app/view.js'
import type { Cmd, Send } from '../core/index.js'
import { isNotifying, whenLeader } from './notifications.js'
import { failed, perform } from './perform.js'

const TICK_MS = 1000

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

export const runPage = (root: HTMLElement): void => {
  const isVisible = (): boolean => document.visibilityState === 'visible'
  let model = init({
    path: location.pathname,
    token: localStorage.getItem(TOKEN_KEY),
    visible: isVisible(),
    notifying: isNotifying(),
    nowMs: Date.now(),
  })
  let frame = 0

  const draw = (): void => {
    cancelAnimationFrame(frame)
    frame = 0
    const focused = document.activeElement
    render(view(model, send), root)
    // When the focused control has gone, the keyboard goes on from the top of the page's content.
    if (focused?.isConnected === false) root.querySelector('main')?.focus({ preventScroll: true })
  }

  const report = (error: unknown): void => send(failed(messageOf(error)))
  const run = (cmd: Cmd): void => void perform(clientFor(model.token), cmd, send).catch(report)

  const send = (msg: Msg): void => {
    const [next, cmds] = update(model, msg)
    model = next
    // Events can arrive by the thousand, so they are drawn once a frame. A click is drawn at once.
    if (msg.type === 'Streamed' || msg.type === 'Ticked') frame ||= requestAnimationFrame(draw)
    else draw()
    const title = titleOf(model)
    if (document.title !== title) document.title = title
    keepStream(streamOf(model))
    cmds.forEach(run)
  }
  const keepStream = streamKeeper(send)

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
  addEventListener('keydown', ({ key, defaultPrevented, isComposing, repeat }) => {
    if (key === 'Escape' && !(defaultPrevented || isComposing || repeat))
      send({ type: 'PressedEscape' })
  })
  addEventListener('popstate', () => send({ type: 'AddressChanged', path: location.pathname }))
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
  signInFromAddress()
  send({ type: 'AddressChanged', path: location.pathname })
}
