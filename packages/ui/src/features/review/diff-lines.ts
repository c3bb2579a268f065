import { clip, plural } from '@baton/shared/internal'
import { html, LitElement, nothing, type PropertyValues } from 'lit'
import { keepingFocus } from '../../controls/keep-focus.js'
import type { Content } from '../../core/feature.js'
import type { View } from '../../core/index.js'
import type { Token } from './highlight.js'
import { pairLines, parsePatch, type Hunk, type Line } from './patch.js'
import { changedWords, markWords, type Range } from './words.js'

const LINE_CHARS = 5000

/** `choose` opens something under a line, and `under` draws what a line has. */
export interface LineNotes {
  readonly choose: (line: Line) => void
  readonly under: (line: Line) => View
}

export interface LineComments extends LineNotes {
  /** Changes whenever the file's comments do. */
  readonly version: string
}

interface Props {
  readonly path: string
  readonly patch: string
  readonly split: boolean
  readonly maxLines: number
  readonly showMore: () => void
  readonly comments: LineComments | null
  readonly why: LineNotes
}

const signs = { same: ' ', added: '+', deleted: '−' } as const

/** One file's patch as a table. It colours the code once the highlighter has loaded. */
class DiffLines extends LitElement {
  static override properties = { props: {}, tokens: { state: true } }
  declare props: Props
  declare tokens: ReadonlyMap<Line, readonly Token[]> | undefined
  #hunks: readonly Hunk[] = []
  #hiddenLines = 0
  #words: ReadonlyMap<Line, readonly Range[]> = new Map()
  /** Line endings are named only where the patch has both kinds. */
  #mixesEndings = false

  protected override createRenderRoot(): HTMLElement {
    return this
  }

  /** A comment that follows its line is drawn anew, perhaps in the middle of a word. */
  protected override update(changed: PropertyValues<this>): void {
    keepingFocus(() => super.update(changed))
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    const { path, patch, maxLines } = this.props
    const before = changed.has('props') ? changed.get('props') : this.props
    if (before?.patch === patch && before.maxLines === maxLines) return
    let room = maxLines
    const hunks = parsePatch(patch).flatMap(({ header, lines }) => {
      const shown = lines.slice(0, Math.max(0, room))
      room -= lines.length
      return shown.length > 0 ? { header, lines: shown } : []
    })
    this.#hunks = hunks
    this.#hiddenLines = -room
    this.#words = changedWords(hunks)
    const whole = hunks.flatMap(({ lines }) => lines).filter((it) => !it.lacksNewline)
    this.#mixesEndings = new Set(whole.map((it) => it.endsInCrlf)).size > 1
    import('./highlight.js').then(
      ({ highlight }) => this.#hunks === hunks && (this.tokens = highlight(path, hunks)),
      () => undefined,
    )
  }

  #number(line: Line | null, version: 'oldNumber' | 'newNumber'): View {
    const number = line?.[version] ?? null
    const isOwn = line && number !== null && (version === 'newNumber' || line.kind === 'deleted')
    const label = `Comment on ${version === 'oldNumber' ? 'removed ' : ''}line ${number}`
    return html`<td class="number ${line?.kind}">
      ${isOwn && this.props.comments ? html`<button aria-label=${label} @click=${() => this.props.comments?.choose(line)}>${number}</button>` : number}
    </td>`
  }

  #code(line: Line | null): View {
    if (!line) return html`<td class="code blank"></td>`
    const tokens = line.text.length > LINE_CHARS ? undefined : this.tokens?.get(line)
    const plain = [{ className: '', text: clip(line.text, LINE_CHARS) }]
    const text = markWords(tokens ?? plain, this.#words.get(line) ?? []).map(
      ({ className, text }) => (className ? html`<span class=${className}>${text}</span>` : text),
    )
    const namesEnding = this.#mixesEndings && line.kind !== 'same'
    const ending = line.lacksNewline
      ? 'no newline'
      : namesEnding && (line.endsInCrlf ? 'CRLF' : 'LF')
    // The click that ends a selection asks nothing.
    const askWhy = (): void =>
      void (getSelection()?.isCollapsed !== false && this.props.why.choose(line))
    const question = `Why ${line.newNumber === null ? `was line ${line.oldNumber} there` : `is line ${line.newNumber} here`}?`
    return html`<td class="code ${line.kind}" data-sign=${signs[line.kind]} @click=${askWhy}>
      <button class="ask-why" aria-label=${question}></button
      ><code>${text}</code>${ending ? html`<span class="line-ending">${ending}</span>` : nothing}
    </td>`
  }

  #row(left: Line | null, right: Line | null): View {
    const below = [...new Set([left, right])]
      .flatMap((line): readonly View[] =>
        line ? [this.props.why.under(line), this.props.comments?.under(line) ?? nothing] : [],
      )
      .filter((it) => it !== nothing)
    return html`<tr>
        ${this.#number(left, 'oldNumber')}${this.props.split ? this.#code(left) : nothing}${this.#number(right, 'newNumber')}${this.#code(right)}
      </tr>
      ${below.map((comment) => this.#wideRow('line-comment', comment))}`
  }

  #wideRow(className: string, content: Content): View {
    return html`<tr>
      <td class=${className} colspan=${this.props.split ? 4 : 3}>${content}</td>
    </tr>`
  }

  protected override render(): View {
    const rows = ({ header, lines }: Hunk): View =>
      html`${this.#wideRow('hunk', header)}
      ${this.props.split ? pairLines(lines).map(([left, right]) => this.#row(left, right)) : lines.map((line) => this.#row(line, line))}`
    return html`<table>
        <colgroup>
          <col class="number" />
          ${this.props.split ? html`<col />` : nothing}
          <col class="number" />
          <col />
        </colgroup>
        <tbody>
          ${this.#hunks.map(rows)}
        </tbody>
      </table>
      ${this.#hiddenLines > 0 ? html`<p class="file-note"><button @click=${() => this.props.showMore()}>Show more (${plural(this.#hiddenLines, 'line')} left)</button></p>` : nothing}`
  }
}

customElements.define('diff-lines', DiffLines)

export const view = (props: Props): View => html`<diff-lines .props=${props}></diff-lines>`
