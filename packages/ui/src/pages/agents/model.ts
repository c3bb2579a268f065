import type { AgentInfo, ReplyOf, Routes } from '@baton/shared'
import type { Action } from '../../app/action.js'
import type { BudgetDraft } from '../../app/budget-form.js'
import type { Remote } from '../../app/remote.js'

export type AgentField =
  | 'name'
  | 'description'
  | 'instructions'
  | 'provider'
  | 'model'
  | 'tools'
  | 'disallowedTools'
  | 'command'
  | 'fallback'

/** An agent in the form. Lists are texts with one item a line, and a blank is a null. */
export interface AgentDraft extends Readonly<Record<AgentField, string>> {
  /** The agent that it began as. */
  readonly original: AgentInfo | null
  readonly isNew: boolean
}

export interface SettingsDraft {
  readonly defaultProvider: string
  readonly silenceMinutes: string
  readonly budget: BudgetDraft
}

export interface Model {
  /** Blank for the server's own. */
  readonly repo: string
  readonly catalog: Remote<ReplyOf<Routes['listAgents']>>
  readonly loadedAtMs: number
  readonly draft: AgentDraft | null
  /** The name of the agent whose deletion is to be confirmed. */
  readonly deleting: string | null
  readonly settings: Remote<SettingsDraft>
  readonly settingsSaved: boolean
  readonly action: Action
}
