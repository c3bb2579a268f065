// A permission as a terminal shows it.
import type { Permission } from '@baton/shared'
import { revealHidden } from '@baton/shared/internal'

/** All that would be allowed, with nothing cut or invisible. */
export const describePermission = ({
  agentName,
  tool,
  detail,
  folder,
  patch,
  suggestions,
}: Permission): string =>
  [
    `${agentName} wants to use ${tool}: ${detail}`,
    folder && `In the folder ${folder}`,
    patch?.replaceAll('\r\n', '\n').trimEnd(),
    suggestions.length > 0 && `Rules: ${suggestions.join('  ')}`,
  ]
    .flatMap((line) => (line ? revealHidden(line) : []))
    .join('\n')
