import { html, nothing } from 'lit'
import { valueOf, type MsgOf, type View, type ViewProps } from '../../core/index.js'
import { canComplete, selectedIndex, suggestionId, suggestionsOf } from './suggestions.js'
import type { handlers, Model, Suggestion } from './suggestions.js'

type Msg = MsgOf<typeof handlers>
type Props = ViewProps<Model, Msg>

export const MENU_ID = 'suggestions'

/** The id of the highlighted row, or null while the menu has no rows. */
export const activeSuggestion = (model: Model): string | null =>
  selectedIndex(model) < 0 ? null : suggestionId(selectedIndex(model))

/** What a key does in the menu. Null leaves the key to the message box. */
export const menuKey = (model: Model, { key, shiftKey }: KeyboardEvent): Msg | null => {
  const at = selectedIndex(model)
  if (at < 0 || shiftKey) return null
  if (key === 'ArrowDown' || key === 'ArrowUp')
    return { type: 'MovedInMenu', by: key === 'ArrowDown' ? 1 : -1 }
  const completes = key === 'Tab' || (key === 'Enter' && canComplete(model))
  return completes ? { type: 'ChoseSuggestion', at } : null
}

const row = ({ model, send }: Props, { text, description }: Suggestion, at: number): View =>
  html`<li
    id=${suggestionId(at)}
    role="option"
    aria-selected=${at === selectedIndex(model)}
    @click=${() => send({ type: 'ChoseSuggestion', at })}
  >
    <code>${text}</code> <span class="muted">${description}</span>
  </li>`

/** A press on the menu must not take the focus from the message box, which would close it. */
const keepFocus = (event: Event): void => event.preventDefault()

export const menuView = (props: Props): View => {
  const suggestions = suggestionsOf(props.model)
  if (!suggestions) return nothing
  const isCommand = props.model.menu?.sign === '/'
  const rows = valueOf(suggestions) ?? []
  const none =
    suggestions.type === 'loading' ? 'Loading…' : `No ${isCommand ? 'command' : 'file'} matches.`
  if (rows.length === 0)
    return html`<p class="menu hint" role="status">
      ${suggestions.type === 'failed' ? suggestions.detail : none}
    </p>`
  return html`<ul
    id=${MENU_ID}
    class="menu"
    role="listbox"
    tabindex="0"
    aria-label=${isCommand ? 'Commands' : 'Files'}
    @mousedown=${keepFocus}
  >
    ${rows.map((it, at) => row(props, it, at))}
  </ul>`
}
