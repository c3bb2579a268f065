// What Ralph asks when it cannot finish by itself, and what the user's reply means.
import type { Choice } from '../index.js'
import type { State } from './state.js'

const ACCEPT = 'Accept the work as it is'
const GO_ON = 'Go another round'

export const choices: readonly Choice[] = [ACCEPT, GO_ON]

export const stillOpen = ({ items, checkFails, check }: State): string =>
  checkFails
    ? `The check still fails: ${[check].flat().join(' ')}`
    : `Still open: ${items.map(({ title }) => title).join('; ')}.`

export const question = (state: State): string => {
  const { round, verdict } = state
  const cause =
    verdict === 'unchanged'
      ? `Round ${round} changed no file.`
      : `Ralph has reached its round limit (${round}).`
  return `${cause} ${stillOpen(state)}\n\nAccept the work as it is, or go another round? You can also say what to do differently.`
}

export const questionAgain = (state: State): string =>
  `That reply could mean either. ${stillOpen(state)}\n\nChoose "${ACCEPT}" or "${GO_ON}". To give advice, begin it with "Continue:".`

export type Decision =
  | { readonly type: 'accept' }
  | { readonly type: 'unsure' }
  | { readonly type: 'go_on'; readonly advice: string | null }

const COURTESY = /\b(thanks|thank you|please|ok|okay|great)\b/g
const ACCEPTS = /^(yes )?(done|all done|finish|accept( it| the work)?( as( it)? is)?)$/
const GOES_ON = /^(yes )?(continue|go on|keep going|(try )?again|retry|(go )?another round)\b ?(.*)/
/** A reply that begins with one of these, or a short one that has one, may mean that the work should end. */
const ENDS =
  /\b(done|finished|accept\w*|enough|lgtm|(looks?|is|s|all) (good|fine)|ship it|leave it|no more|don t (continue|go on))\b/
const BARE =
  /^(\d+|y|n|yes|yeah|yep|sure|no|nope|not yet|stop( it| here| now)?|cancel|quit|good|fine)?$/
const SHORT_WORDS = 6

export const decisionIn = (reply: string): Decision => {
  const words =
    reply
      .toLowerCase()
      .replace(COURTESY, ' ')
      .match(/[\p{L}\p{N}]+/gu) ?? []
  const text = words.join(' ')
  if (ACCEPTS.test(text)) return { type: 'accept' }
  const goesOn = GOES_ON.exec(text)
  if (goesOn) return { type: 'go_on', advice: goesOn.at(-1) ? reply : null }
  const ends = ENDS.exec(text)
  const mayEnd = ends !== null && (ends.index === 0 || words.length <= SHORT_WORDS)
  return mayEnd || BARE.test(text) ? { type: 'unsure' } : { type: 'go_on', advice: reply }
}
