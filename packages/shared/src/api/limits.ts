const MIB = 1024 * 1024

export const limits = {
  requestBytes: 8 * MIB,
  importBytes: 256 * MIB,
  promptBytes: 4 * MIB,
  /** Linux takes at most 128 KiB in one argument. */
  argumentBytes: 120 * 1024,
  /** Codex's own limit on a prompt. */
  codexPromptChars: MIB,
  attachmentBytes: 25 * MIB,
  outputBytes: 4 * MIB,
  taskBytes: 64 * MIB,
  nestedHandoffs: 8,
  handoffs: 100,
  agentsAtOnce: 4,
  workflowSteps: 1000,
  pageItems: 1000,
} as const

export const mebibytes = (bytes: number): string => `${bytes / MIB} MiB`
