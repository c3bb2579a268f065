import type { News } from '../../app/commands.js'
import type * as Diff from '../../parts/diff/update.js'
import type { Comment } from './comments.js'

export type Msg =
  | News
  | { readonly type: 'Diff'; readonly msg: Diff.Msg }
  | { readonly type: 'ChoseScope'; readonly handoffIndex: number | null }
  | { readonly type: 'ChoseLayout'; readonly split: boolean }
  | { readonly type: 'ChoseLine' | 'TypedComment' | 'RemovedComment'; readonly comment: Comment }
  | { readonly type: 'Typed'; readonly field: 'message' | 'into' | 'from'; readonly text: string }
  | { readonly type: 'ClickedSend' | 'ClickedMerge' | 'ClickedResolve' | 'ToggledAnyway' }
  | { readonly type: 'ClickedPush'; readonly pullRequest: boolean }
