import { clip, plural } from '@baton/shared/internal'
import { html, LitElement, nothing, type PropertyValues, type TemplateResult } from 'lit'
import type { View } from '../../views/controls.js'
import type { Token } from './highlight.js'
import { hunksOf, paired, type Hunk, type Line } from './patch.js'

const LINE_CHARS = 5000

/** What a page adds to the lines: a way to choose one, and whatever belongs under it. */
export interface Remarks {
  readonly choose: (line: Line) => void
  readonly under: (line: Line) => View
}

const signs = { same: ' ', added: '+', deleted: '−' } as const

/** One file's patch as a table. It colours the code once the highlighter has loaded. */
class DiffLines extends LitElement {
  static override properties = {
    path: {},
    patch: {},
    split: {},
    most: {},
    remarks: {},
    more: {},
    tokens: { state: true },
  }
  declare path: string
  declare patch: string
  declare split: boolean
  /** How many lines to draw. `more` asks for more. */
  declare most: number
  declare more: () => void
  declare remarks: Remarks | null
  declare tokens: ReadonlyMap<Line, readonly Token[]> | undefined
  #hunks: readonly Hunk[] = []
  #hidden = 0

  protected override createRenderRoot(): HTMLElement {
    return this
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (!changed.has('patch') && !changed.has('most')) return
    let left = this.most
    const hunks = hunksOf(this.patch)
      .map(({ header, lines }) => ({
        header,
        lines: lines.slice(0, Math.max(0, (left -= lines.length) + lines.length)),
      }))
      .filter(({ lines }) => lines.length > 0)
    this.#hunks = hunks
    this.#hidden = -left
    import('./highlight.js').then(
      ({ highlight }) => this.#hunks === hunks && (this.tokens = highlight(this.path, hunks)),
      () => undefined,
    )
  }

  #number(line: Line | null, version: 'oldNumber' | 'newNumber'): TemplateResult {
    const number = line?.[version] ?? null
    const isOwn = line && number !== null && (version === 'newNumber' || line.kind === 'deleted')
    const label = `Comment on ${version === 'oldNumber' ? 'removed ' : ''}line ${number}`
    return html`<td class="number ${line?.kind}">
      ${isOwn && this.remarks ? html`<button aria-label=${label} @click=${() => this.remarks?.choose(line)}>${number}</button>` : number}
    </td>`
  }

  #code(line: Line | null): TemplateResult {
    if (!line) return html`<td class="code blank"></td>`
    const tokens = line.text.length > LINE_CHARS ? undefined : this.tokens?.get(line)
    const text = tokens?.map(({ kind, text }) =>
      kind ? html`<span class=${kind}>${text}</span>` : text,
    )
    return html`<td class="code ${line.kind}" data-sign=${signs[line.kind]}>
      <code>${text ?? clip(line.text, LINE_CHARS)}</code
      >${line.unended ? html`<span class="unended">no newline</span>` : nothing}
    </td>`
  }

  #row(left: Line | null, right: Line | null): TemplateResult {
    const remarks = [...new Set([left, right])]
      .map((line) => (line && this.remarks?.under(line)) ?? nothing)
      .filter((it) => it !== nothing)
    return html`<tr>
        ${this.#number(left, 'oldNumber')}${this.split ? this.#code(left) : nothing}${this.#number(right, 'newNumber')}${this.#code(right)}
      </tr>
      ${remarks.map(
        (remark) =>
          html`<tr>
            <td class="remark" colspan=${this.split ? 4 : 3}>${remark}</td>
          </tr>`,
      )}`
  }

  protected override render(): TemplateResult {
    const rows = ({ header, lines }: Hunk): TemplateResult =>
      html`<tr>
          <td class="hunk" colspan=${this.split ? 4 : 3}>${header}</td>
        </tr>
        ${this.split ? paired(lines).map(([left, right]) => this.#row(left, right)) : lines.map((line) => this.#row(line, line))}`
    return html`<table>
        <colgroup>
          <col class="number" />
          ${this.split ? html`<col />` : nothing}
          <col class="number" />
          <col />
        </colgroup>
        <tbody>
          ${this.#hunks.map(rows)}
        </tbody>
      </table>
      ${this.#hidden > 0 ? html`<p class="file-note"><button @click=${() => this.more()}>Show more (${plural(this.#hidden, 'line')} left)</button></p>` : nothing}`
  }
}

customElements.define('diff-lines', DiffLines)
