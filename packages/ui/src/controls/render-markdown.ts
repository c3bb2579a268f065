import DOMPurify from 'dompurify'
import { Marked } from 'marked'

const escape = (text: string): string =>
  text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)

/** HTML stays text, and an image becomes a link to it, so that an agent's text loads nothing. */
const marked = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image: ({ href, text }) => `<a href="${escape(href)}">${escape(text || href)}</a>`,
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  },
})

const TAGS =
  'p br hr a em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td'
const allowed = { ALLOWED_TAGS: TAGS.split(' '), ALLOWED_ATTR: ['href', 'start'] }

export const view = (text: string): DocumentFragment => {
  const markup = marked.parse(text, { async: false })
  const fragment =
    DOMPurify.sanitize(markup, { ...allowed, RETURN_DOM_FRAGMENT: true }) ?? new DocumentFragment()
  for (const link of fragment.querySelectorAll('a'))
    Object.assign(link, { target: '_blank', rel: 'noopener noreferrer' })
  return fragment
}
