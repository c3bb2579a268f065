// Translates a list of tools into Claude Code's names, which are the ones that Baton's rules use.
import { canEdit } from '../permissions/tool-rules.js'

type Names = readonly string[]

/** What an agent file allows and forbids, and what in it could not be applied. */
export interface Rights {
  readonly tools: Names | null
  readonly disallowedTools: Names | null
  readonly notes: readonly string[]
}

const words = (text: string): Names => text.trim().split(/\s+/)

const CLAUDE_TOOLS = words(`
  Agent AskUserQuestion Bash BashOutput Edit EnterPlanMode ExitPlanMode Glob Grep KillBash KillShell
  ListMcpResourcesTool LS LSP Monitor MultiEdit NotebookEdit NotebookRead Read ReadMcpResourceTool
  SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate
  TodoRead TodoWrite ToolSearch WebFetch WebSearch Write`)

/** Claude Code's tools, and the names that Copilot, VS Code and Gemini CLI have for them. */
const ALIASES: readonly (readonly [Names, Names])[] = [
  [['Read'], words('view readFile readManyFiles')],
  [['Grep', 'Glob'], words('search codebase usages searchResults semanticSearch')],
  [['Grep'], words('textSearch grepSearch searchFileContent')],
  [['Glob'], words('fileSearch findTestFiles list listDir listDirectory')],
  [['Edit', 'Write'], words('edit editFiles applyPatch patch strReplaceEditor')],
  [['Edit'], words('editFile replace strReplace replaceStringInFile insertEditIntoFile')],
  [['Write'], words('create createFile createDirectory writeFile new newWorkspace')],
  [['NotebookEdit'], words('editNotebook createJupyterNotebook')],
  [['WebFetch', 'WebSearch'], words('web')],
  [['WebFetch'], words('fetch fetchWebpage')],
  [['WebSearch'], words('googleWebSearch')],
  [['Task'], words('customAgent runSubagent')],
  [['TodoWrite'], words('todo todos manageTodoList writeTodos')],
]

/** These let an agent ask to run a command. Baton's `Bash` would approve every command as well. */
const COMMAND_TOOLS = words(`
  execute shell powershell terminal terminalCommand runCommands runInTerminal runShellCommand
  getTerminalOutput awaitTerminal killTerminal runTasks runTask createAndRunTask runTests`)

/** VS Code writes `edit/editFiles`. Any other word before the slash names an MCP server. */
const TOOL_SET = /^(read|search|edit|execute|web|agent|vscode|runCommands|runTasks)\//i

const keyOf = (name: string): string =>
  name.replace(/\/\*$/, '').replace(TOOL_SET, '').replace(/[_-]/g, '').toLowerCase()

const findName = (names: Names, name: string): string | undefined =>
  names.find((it) => keyOf(it) === keyOf(name))

const isCommandTool = (entry: string): boolean => findName(COMMAND_TOOLS, entry) !== undefined

/** The rules that one entry stands for, each with the entry's pattern. Null if it is unknown. */
const translate = (entry: string): Names | null => {
  const [, name = '', pattern = ''] = /^([^(]*)(\(.*\))?$/s.exec(entry) ?? []
  if (CLAUDE_TOOLS.includes(name) || name.startsWith('mcp__')) return [entry]
  if (/\s/.test(name)) return null
  const alias = ALIASES.find(([, others]) => findName(others, name))?.[0]
  const own = findName(CLAUDE_TOOLS, name)
  return (alias ?? (own ? [own] : null))?.map((tool) => tool + pattern) ?? null
}

const meansAll = (entry: string): boolean => /^(\*|all|all tools)$/i.test(entry)

const ALL_THAT_ACT = ['Edit', 'Write', 'Bash', 'WebFetch', 'WebSearch']

const translateForbidden = (entry: string): Names | null =>
  meansAll(entry) ? ALL_THAT_ACT : isCommandTool(entry) ? ['Bash'] : translate(entry)

/** An entry that is unknown stays in its list as it was written, and gets a note. */
export const rightsOfLists = (listed: Names | null, forbidden: Names | null): Rights => {
  const allowed = listed?.some(meansAll) ? null : listed
  const inClaudeNames = (entries: Names | null, read: typeof translate): Names | null =>
    entries && [...new Set(entries.flatMap((entry) => read(entry) ?? entry))]
  const tools = inClaudeNames(allowed, translate)
  const disallowedTools = inClaudeNames(forbidden, translateForbidden)

  const unknown = (allowed ?? []).filter((entry) => !translate(entry) && !isCommandTool(entry))
  const commands = tools?.includes('Bash') ? [] : (allowed ?? []).filter(isCommandTool)
  const notForbidden = (forbidden ?? []).filter((entry) => !translateForbidden(entry))
  const isReadOnly = !canEdit({ tools, disallowedTools: null })
  const notes = [
    unknown.length > 0 && `Baton does not know these tools: ${unknown.join(', ')}.`,
    commands.length > 0 &&
      `With ${commands.join(', ')} it asks you before it runs a command. Add Bash to its tools to approve them all.`,
    unknown.length + commands.length > 0 &&
      isReadOnly &&
      'It cannot edit files. Add Edit to its tools if it should.',
    notForbidden.length > 0 &&
      `Baton does not know these disallowedTools, so they may forbid nothing: ${notForbidden.join(', ')}.`,
  ]
  return { tools, disallowedTools, notes: notes.flatMap((note) => note || []) }
}
