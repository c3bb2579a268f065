import { fenced } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { stringify } from 'yaml'
import type { PropsOf } from '../ir/props.js'
import { blockquote, heading } from '../ir/prose.js'
import { locationOf } from '../ir/tree.js'
import { flatten, type Block, type Document, type ShutdownNode } from '../ir/types.js'
import { targets, type Target, type TargetName } from './targets.js'
import { pipelineMarkdown, taskCalls, type Output } from './tasks.js'

type Part = string | null | false

const paragraphs = (parts: readonly Part[]): string => parts.filter(Boolean).join('\n\n')

const script = (code: string | null): Part => code && fenced('javascript', code)

const shutdownCalls = (target: Target, { workers, reason, cleanup, team }: ShutdownNode): string =>
  paragraphs([
    workers.map(({ name }) => target.stopMember(name, reason)).join('\n'),
    target.awaitShutdown(team?.name ?? '{team}'),
    cleanup && target.cleanUp,
  ])

/** `depth` is added to the level of the block's headings. It is 1 inside a Workflow. */
const partsOf = (output: Output, block: Block, depth: number): readonly Part[] => {
  const { target } = output
  const title = (level: number, text: string): string => heading(level + depth, text)
  switch (block.type) {
    case 'text':
      return [block.markdown]
    case 'heading':
      return [title(block.level, block.text)]
    case 'workflow':
      return [
        title(2, `Workflow: ${block.name}`),
        block.description && blockquote(block.description),
        ...block.children.flatMap((child) => ['---', ...partsOf(output, child, depth + 1)]),
      ]
    case 'team':
      return [
        title(2, `Team: ${block.team.name}`),
        block.description && blockquote(block.description),
        script(target.createTeam(block.team, block.description)),
        title(3, 'Members'),
        ...block.members.flatMap((member) => partsOf(output, member, depth)),
      ]
    case 'teammate':
      return [title(4, block.worker.name), script(target.startMember(block))]
    case 'pipeline':
      return [
        block.title && title(2, block.title),
        block.tasks.length > 0 && pipelineMarkdown(output, block.tasks),
      ]
    case 'task':
      return [taskCalls(output, [block], false)]
    case 'shutdown':
      return [title(2, block.title), script(shutdownCalls(target, block))]
  }
}

const frontMatter = (command: PropsOf<'Command'>): string => {
  const { name, description, argumentHint, allowedTools } = command
  const fields = {
    name,
    description,
    'argument-hint': argumentHint ?? undefined,
    'allowed-tools': allowedTools ?? undefined,
  }
  return `---\n${stringify(fields, { lineWidth: 0, blockQuote: false })}---`
}

/** `path` is relative to the output folder. With no Command, the file is named `sourceName`. */
export const toMarkdown = (
  document: Document,
  target: TargetName,
  sourceName: string,
): E.Either<string, { path: string; text: string }> => {
  const { command, blocks } = document
  for (const block of flatten(blocks)) {
    const refusal = block.type === 'teammate' && targets[target].refusalOf(block)
    if (refusal) return E.left(`${locationOf(block.source)}Claude Code takes ${refusal}`)
  }
  const output = { target: targets[target], all: document.tasks }
  const parts = blocks.flatMap((block) => partsOf(output, block, 0))
  const folders = command?.folder?.split('/').filter(Boolean) ?? []
  const path = [...folders, `${command?.name ?? sourceName}.md`].join('/')
  return E.right({ path, text: `${paragraphs([command && frontMatter(command), ...parts])}\n` })
}
