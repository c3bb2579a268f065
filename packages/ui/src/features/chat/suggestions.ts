// The menu that `/` and `@` open in the message box.
import type { Task } from '@baton/shared'
import type { CommandInfo } from '@baton/shared/internal'
import { call, fromResult, isReply, loading, mapRemote } from '../../core/index.js'
import type { Handlers, Receiver, Remote, Update } from '../../core/index.js'
import { recipientName } from '../agents/choices.js'
import * as Models from '../models/choice.js'

export const MESSAGE_BOX = 'chat-draft'

const MAX_SUGGESTIONS = 50

/** The word that is being completed. It runs from `start` to `end` in the draft, sign included. */
export interface Word {
  readonly sign: '/' | '@'
  readonly query: string
  readonly start: number
  readonly end: number
}

export interface Model extends Models.Model {
  readonly messageDraft: string
  readonly menu: (Word & { readonly selected: number }) | null
  /** The commands of the program `commandsOf`. */
  readonly commands: Remote<readonly CommandInfo[]>
  readonly commandsOf: string | null
  /** The files that the server found for `filesQuery`. */
  readonly files: Remote<readonly string[]>
  readonly filesQuery: string
}

export const init = {
  menu: null,
  commands: loading,
  commandsOf: null,
  files: loading,
  filesQuery: '',
}

export interface Suggestion {
  /** What takes the word's place. */
  readonly text: string
  readonly description: string
}

/** A command must begin the message. A file may be named wherever a word begins. */
const wordAt = (text: string, caret: number): Word | null => {
  const before = text.slice(0, caret)
  const command = /^\s*(\/[^\s/]*)$/.exec(before)?.[1]
  const typed = command ?? /(?:^|\s)(@(?:"[^"\n]*|[^\s"]*))$/.exec(before)?.[1]
  if (!typed) return null
  const end = caret + text.slice(caret).search(/\s|$/)
  const query = typed.replace(/^."?/, '')
  return { sign: command ? '/' : '@', query, start: caret - typed.length, end }
}

const has = (text: string, part: string): boolean => text.toLowerCase().includes(part.toLowerCase())

const matchingCommands = (all: readonly CommandInfo[], query: string): readonly Suggestion[] => {
  const rank = ({ name }: CommandInfo): number =>
    name === query ? 0 : name.startsWith(query) ? 1 : 2
  return all
    .filter(({ name }) => has(name, query))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, description }) => ({ text: `/${name}`, description }))
}

/** Until the reply for the latest letters comes, the earlier files that still fit are offered. */
const matchingFiles = (model: Model, paths: readonly string[], query: string): Suggestion[] =>
  paths
    .filter((path) => model.filesQuery === query || has(path, query))
    .map((path) => ({ text: /\s/.test(path) ? `@"${path}"` : `@${path}`, description: '' }))

export const suggestionsOf = (model: Model): Remote<readonly Suggestion[]> | null => {
  const { menu, commands, files } = model
  if (!menu) return null
  const all =
    menu.sign === '/'
      ? mapRemote(commands, (list) => matchingCommands(list, menu.query))
      : mapRemote(files, (paths) => matchingFiles(model, paths, menu.query))
  return mapRemote(all, (list) => list.slice(0, MAX_SUGGESTIONS))
}

const listed = (model: Model): readonly Suggestion[] => {
  const suggestions = suggestionsOf(model)
  return suggestions?.type === 'loaded' ? suggestions.value : []
}

/** The highlighted row. A reply may have made the list shorter since the user moved to it. */
export const selectedIndex = (model: Model): number =>
  Math.min(model.menu?.selected ?? 0, listed(model).length - 1)

/** Whether Enter would complete the word. Once the word is whole, Enter sends the message. */
export const canComplete = (model: Model): boolean => {
  const text = listed(model)[selectedIndex(model)]?.text
  return text !== undefined && text !== model.messageDraft.slice(model.menu?.start, model.menu?.end)
}

/** Opens, narrows or closes the menu for what has just been typed. */
export const afterTyping = (model: Model, task: Task, caret: number): Update<Partial<Model>> => {
  const word = wordAt(model.messageDraft, caret)
  if (!word) return [{ menu: null }, []]
  const [menu, params] = [{ ...word, selected: 0 }, { id: task.id }]
  if (word.sign === '@')
    return [{ menu }, [call('listFiles', { params, query: { q: word.query } })]]
  const subject = { agentName: recipientName(model, task) }
  const program = Models.programOf(model, Models.shownSettings(model, task, subject)?.provider)
  if (!program?.can.commands) return [{ menu: null }, []]
  if (model.menu?.sign === '/') return [{ menu }, []]
  const { provider } = program
  const isKnown = model.commandsOf === provider && model.commands.type === 'loaded'
  const request = call('listCommands', { params, query: { provider } })
  return [{ menu, commandsOf: provider, commands: isKnown ? model.commands : loading }, [request]]
}

export const suggestionId = (at: number): string => `suggestion-${at}`

export const handlers = {
  MovedInMenu: (model, { by }: { by: 1 | -1 }) => {
    const count = listed(model).length
    if (!model.menu || count === 0) return [{}, []]
    const selected = (selectedIndex(model) + by + count) % count
    return [{ menu: { ...model.menu, selected } }, [{ type: 'Reveal', id: suggestionId(selected) }]]
  },
  ChoseSuggestion: (model, { at }: { at: number }) => {
    const { menu, messageDraft: draft } = model
    const chosen = listed(model)[at]
    if (!menu || !chosen) return [{}, []]
    const head = `${draft.slice(0, menu.start)}${chosen.text} `
    const messageDraft = head + draft.slice(menu.end).replace(/^ /, '')
    return [{ messageDraft, menu: null }, [{ type: 'Focus', id: MESSAGE_BOX, caret: head.length }]]
  },
  LeftMessageBox: () => [{ menu: null }, []],
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = ({ menu, commandsOf }, msg) => {
  if (isReply(msg, 'listCommands') && msg.request.query?.provider === commandsOf)
    return [{ commands: mapRemote(fromResult(msg.result), ({ items }) => items) }, []]
  if (!isReply(msg, 'listFiles') || !menu || msg.request.query?.q !== menu.query) return [{}, []]
  const files = mapRemote(fromResult(msg.result), ({ items }) => items.map(({ path }) => path))
  return [{ files, filesQuery: menu.query }, []]
}
