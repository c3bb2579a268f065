import { html, LitElement, type TemplateResult } from 'lit'

/** Parsing more than this would hold up the page. */
const MAX_CHARS = 200_000

let renderMarkdown: ((text: string) => DocumentFragment) | null = null

/** Shows text as sanitised Markdown, and as plain text until the parser has loaded. */
class MarkdownText extends LitElement {
  static override properties = { text: {} }
  declare text: string

  protected override createRenderRoot(): HTMLElement {
    return this
  }

  protected override firstUpdated(): void {
    if (renderMarkdown) return
    import('./render-markdown.js').then(
      (module) => {
        renderMarkdown = module.renderMarkdown
        this.requestUpdate()
      },
      // Plain text will do until the server is back.
      () => undefined,
    )
  }

  protected override render(): TemplateResult | DocumentFragment {
    return renderMarkdown && this.text.length <= MAX_CHARS
      ? renderMarkdown(this.text)
      : html`<p class="plain">${this.text}</p>`
  }
}

customElements.define('markdown-text', MarkdownText)
