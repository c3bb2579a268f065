// The routes whose replies have an ETag. A PUT among them takes If-Match.
import type { ReplyOf, Routes } from '@baton/shared'
import { agentEtag, planEtag, settingsEtag } from '@baton/shared/internal'

const etags: { readonly [Name in keyof Routes]?: (reply: ReplyOf<Routes[Name]>) => string } = {
  getAgent: agentEtag,
  putAgent: agentEtag,
  getSettings: settingsEtag,
  putSettings: settingsEtag,
  getTask: ({ plan }) => planEtag(plan),
  putPlan: ({ plan }) => planEtag(plan),
}

export const hasEtag = (name: string): boolean => name in etags

export const etagOf = (name: keyof Routes, reply: unknown): string | undefined =>
  // TypeScript cannot follow that the function under a name takes the reply of that route.
  etags[name]?.(reply as never)
