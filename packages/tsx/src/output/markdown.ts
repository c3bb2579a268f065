import { stringify } from 'yaml'
import { fenced } from '@baton/shared/internal'
import { heading, quoted } from '../ir/prose.js'
import type { Block, CommandHead, Document, ShutdownNode } from '../ir/types.js'
import { targets, type Target, type TargetName } from './targets.js'
import { chart, table, taskCalls } from './tasks.js'

type Part = string | null | false

const joined = (parts: readonly Part[]): string => parts.filter(Boolean).join('\n\n')

const script = (code: string | null): Part => code && fenced('javascript', code)

const shutdownCalls = (target: Target, { workers, reason, cleanup, team }: ShutdownNode): string =>
  joined([
    workers.map(({ name }) => target.stop(name, reason)).join('\n'),
    target.awaitStops(team?.name ?? '{team}'),
    cleanup && target.cleanUp,
  ])

/** `depth` is how much deeper than usual the block's headings sit. */
const partsOf = (
  document: Document,
  target: Target,
  block: Block,
  depth: number,
): readonly Part[] => {
  const title = (level: number, text: string): string => heading(level + depth, text)
  switch (block.type) {
    case 'text':
      return [block.markdown]
    case 'heading':
      return [title(block.level, block.text)]
    case 'workflow':
      return [
        title(2, `Workflow: ${block.name}`),
        block.description && quoted(block.description),
        ...block.children.flatMap((child) => [
          '---',
          ...partsOf(document, target, child, depth + 1),
        ]),
      ]
    case 'team':
      return [
        title(2, `Team: ${block.team.name}`),
        block.description && quoted(block.description),
        script(target.makeTeam(block.team, block.description)),
        title(3, 'Members'),
        ...block.members.flatMap((member) => partsOf(document, target, member, depth)),
      ]
    case 'teammate':
      return [title(4, block.worker.name), script(target.start(block))]
    case 'pipeline': {
      const [all, here] = [document.tasks, block.tasks]
      return [
        block.title && title(2, block.title),
        ...(here.length > 0
          ? [chart(all, here), taskCalls(target, all, here, true), table(all, here)]
          : []),
      ]
    }
    case 'task':
      return [taskCalls(target, document.tasks, [block], false)]
    case 'shutdown':
      return [title(2, block.title), script(shutdownCalls(target, block))]
  }
}

const frontMatter = ({ name, description, argumentHint, allowedTools }: CommandHead): string => {
  const fields = {
    name,
    description,
    'argument-hint': argumentHint ?? undefined,
    'allowed-tools': allowedTools ?? undefined,
  }
  return `---\n${stringify(fields, { lineWidth: 0, blockQuote: false })}---`
}

/** `sourceName` names the file when there is no Command to. `path` is from the output folder. */
export const toMarkdown = (
  document: Document,
  target: TargetName,
  sourceName: string,
): { path: string; text: string } => {
  const { command, blocks } = document
  const parts = blocks.flatMap((block) => partsOf(document, targets[target], block, 0))
  const path = [...(command?.folder?.split('/') ?? []), `${command?.name ?? sourceName}.md`]
    .filter(Boolean)
    .join('/')
  return { path, text: `${joined([command && frontMatter(command), ...parts])}\n` }
}
