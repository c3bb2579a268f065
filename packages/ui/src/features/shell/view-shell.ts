// A task's shell: a terminal that is joined to the server by a WebSocket.
import { decodeJson, FromShell, SHELL_PROTOCOL, SHELL_SCROLLBACK } from '@baton/shared/internal'
import { tokenProtocol, type ToShell } from '@baton/shared/internal'
import { FitAddon } from '@xterm/addon-fit'
import { Terminal, type ITheme } from '@xterm/xterm'
import * as E from 'fp-ts/lib/Either.js'
import { html, LitElement, nothing } from 'lit'
import { keyed } from 'lit/directives/keyed.js'
import type { View } from '../../core/index.js'
import './style.css'

const FIRST_RETRY_MS = 250
const LAST_RETRY_MS = 4000
/** With more output than this still to draw, it is quicker to connect again and get only the screen. */
const BACKLOG_CHARS = 4_000_000
const RESET = '\x1bc'

/** The server answers these questions of a program's, so that two tabs do not both reply. */
const QUESTIONS = [
  { final: 'c' },
  { prefix: '>', final: 'c' },
  { final: 'n' },
  { prefix: '?', final: 'n' },
  { intermediates: '$', final: 'p' },
  { prefix: '?', intermediates: '$', final: 'p' },
]

interface Notice {
  readonly text: string
  /** The label of the button that connects again. Without one, that happens by itself. */
  readonly action?: string
}

const OPENING: Notice = { text: 'Opening the shell…' }
const RECONNECTING: Notice = { text: 'The connection was lost. Reconnecting…' }

const noticeOf = (last: Exclude<FromShell, { type: 'output' }>): Notice =>
  last.type === 'refused'
    ? { text: last.detail, action: 'Try again' }
    : {
        text: last.code === 0 ? 'The shell has ended.' : `The shell ended with code ${last.code}.`,
        action: 'Start a new shell',
      }

const themeOf = (element: Element): ITheme => {
  const { color, backgroundColor } = getComputedStyle(element)
  return {
    foreground: color,
    background: backgroundColor,
    cursor: color,
    cursorAccent: backgroundColor,
    selectionBackground: '#8085f055',
  }
}

const opensPalette = ({ metaKey, key }: KeyboardEvent): boolean =>
  metaKey && key.toLowerCase() === 'k'

/** Tab and Esc belong to the shell, so the keyboard needs another way out. */
const leavesTerminal = ({ shiftKey, key }: KeyboardEvent): boolean => shiftKey && key === 'F6'

const openTerminal = (screen: HTMLElement, theme: ITheme): Terminal => {
  const { fontFamily, fontSize } = getComputedStyle(screen)
  const terminal = new Terminal({
    theme,
    fontFamily,
    fontSize: parseFloat(fontSize),
    lineHeight: 1.2,
    minimumContrastRatio: 4.5,
    scrollback: SHELL_SCROLLBACK,
  })
  for (const question of QUESTIONS) terminal.parser.registerCsiHandler(question, () => true)
  terminal.parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true)
  terminal.attachCustomKeyEventHandler((event) => {
    if (!leavesTerminal(event)) return !opensPalette(event)
    event.preventDefault()
    terminal.blur()
    return false
  })
  terminal.open(screen)
  terminal.textarea?.setAttribute('aria-label', 'Terminal. Shift+F6 leaves it')
  return terminal
}

class TaskShell extends LitElement {
  static override properties = { notice: { state: true } }
  declare notice: Notice | null
  taskId = ''
  token = ''
  #terminal: Terminal | null = null
  #socket: WebSocket | null = null
  #retry: ReturnType<typeof setTimeout> | undefined
  /** Aborts when the element leaves the page. */
  #shown = new AbortController()

  protected override createRenderRoot(): HTMLElement {
    return this
  }

  override connectedCallback(): void {
    super.connectedCallback()
    this.notice = OPENING
    this.#shown = new AbortController()
    const { signal } = this.#shown
    const keepInside = (event: KeyboardEvent): void =>
      void (opensPalette(event) || event.stopPropagation())
    for (const type of ['keydown', 'keypress', 'keyup'] as const)
      this.addEventListener(type, keepInside, { signal })
    void this.updateComplete.then(() => signal.aborted || this.#open(signal))
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback()
    this.#shown.abort()
    this.#hangUp()
    this.#terminal?.dispose()
    this.#terminal = null
  }

  #open(signal: AbortSignal): void {
    const screen = this.querySelector<HTMLElement>('.shell-screen')
    if (!screen) return
    const terminal = (this.#terminal = openTerminal(screen, themeOf(this)))
    const fitter = new FitAddon()
    terminal.loadAddon(fitter)
    fitter.fit()
    // A hidden panel has no size, and the shell keeps the one that it had.
    const sizes = new ResizeObserver(() => screen.clientHeight > 0 && fitter.fit())
    sizes.observe(screen)
    signal.addEventListener('abort', () => sizes.disconnect())
    const recolour = (): void => void (terminal.options.theme = themeOf(this))
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', recolour, { signal })

    terminal.onData((data) => this.#send({ type: 'input', data }))
    terminal.onResize(() => this.#sendSize())
    // Of two tabs, the one in use decides the size.
    screen.addEventListener('focusin', () => this.#sendSize(), { signal })
    terminal.focus()
    this.#connect(terminal, FIRST_RETRY_MS)
  }

  #send(message: ToShell): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message))
  }

  #sendSize(): void {
    const { cols, rows } = this.#terminal ?? {}
    if (cols && rows) this.#send({ type: 'resize', cols, rows })
  }

  #hangUp(): void {
    clearTimeout(this.#retry)
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close()
    this.#socket = null
  }

  #connect(terminal: Terminal, retryMs: number): void {
    this.#hangUp()
    const origin = location.origin.replace(/^http/, 'ws')
    const address = `${origin}/api/tasks/${encodeURIComponent(this.taskId)}/shell`
    const socket = new WebSocket(address, [SHELL_PROTOCOL, tokenProtocol(this.token)])
    let [hasScreen, backlog] = [false, 0]

    const draw = (data: string): void => {
      // The first output is the whole screen.
      if (!hasScreen) terminal.write(RESET)
      hasScreen = true
      this.notice = null
      backlog += data.length
      terminal.write(data, () => (backlog -= data.length))
      if (backlog <= BACKLOG_CHARS) return
      this.#hangUp()
      terminal.write(RESET, () => this.#terminal === terminal && this.#connect(terminal, retryMs))
    }
    const receive = (message: FromShell): void => {
      if (message.type === 'output') return draw(message.data)
      this.#hangUp()
      this.notice = noticeOf(message)
    }

    socket.onopen = () => this.#sendSize()
    socket.onmessage = ({ data }) => E.map(receive)(decodeJson(FromShell, String(data), 'it'))
    socket.onclose = () => {
      this.notice = RECONNECTING
      const waitMs = hasScreen ? FIRST_RETRY_MS : retryMs
      const again = (): void => this.#connect(terminal, Math.min(2 * waitMs, LAST_RETRY_MS))
      this.#retry = setTimeout(again, waitMs)
    }
    this.#socket = socket
  }

  #startAgain(): void {
    if (!this.#terminal) return
    this.notice = OPENING
    this.#terminal.focus()
    this.#connect(this.#terminal, FIRST_RETRY_MS)
  }

  #viewNotice({ text, action }: Notice): View {
    const again = html`<button type="button" @click=${() => this.#startAgain()}>${action}</button>`
    return html`<div class="shell-notice"><span>${text}</span>${action ? again : nothing}</div>`
  }

  protected override render(): View {
    return html`<div class="shell-screen"></div>
      <div role="status">${this.notice ? this.#viewNotice(this.notice) : nothing}</div>`
  }
}

customElements.define('task-shell', TaskShell)

/** Another task or token gets an element of its own. */
export const view = ({ taskId, token }: { taskId: string; token: string }): View =>
  html`${keyed(
    `${taskId} ${token}`,
    html`<task-shell .taskId=${taskId} .token=${token}></task-shell>`,
  )}`
