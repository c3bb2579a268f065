// When a fork has another prompt, the messages that the old prompt carried must not pass for the user's words.
import type { HandoffOpened } from '../handoffs/facts.js'
import { paragraphs } from '../handoffs/prompts.js'
import type { HandoffsState } from '../handoffs/state.js'
import { textsOf } from '../handoffs/user-messages.js'
import type { TaskEntry } from '../task-stream/facts.js'

/** The new prompt, without what Baton had put around the messages in the old one. */
const wordsIn = (news: string, oldNews: string, oldWords: string): string => {
  const [before = '', after = ''] = oldNews.includes(oldWords) ? oldNews.split(oldWords) : []
  const rest = news.startsWith(before) ? news.slice(before.length) : news
  return (rest.endsWith(after) ? rest.slice(0, rest.length - after.length) : rest) || news
}

/** Gives the last of those messages the new words, and empties the others. `before` is the task before `old`. */
export const replaceMessages =
  (before: HandoffsState, old: HandoffOpened, news: string) =>
  (entry: TaskEntry): TaskEntry => {
    // A workflow's step has the messages in its instructions, and keeps them.
    if (news === old.news || old.role === 'step') return entry
    const { fact } = entry
    if (fact.type !== 'MessageSent' && fact.type !== 'MessageEdited') return entry
    const carried = before.queuedMessages.slice(0, old.delivered)
    const seq = fact.type === 'MessageSent' ? entry.seq : fact.messageSeq
    if (!carried.some((it) => it.seq === seq)) return entry
    const isLast = seq === carried.at(-1)?.seq
    const text = isLast ? wordsIn(news, old.news, paragraphs(...textsOf(carried))) : ''
    // A fork's prompt is sent as it is, so no command in it may run.
    const marks = fact.type === 'MessageSent' && { typed: false, automatic: false }
    return { ...entry, fact: { ...fact, text, ...marks } }
  }
