import type { News } from '../../app/commands.js'

export type Msg =
  | News
  | { readonly type: 'TypedDescription' | 'TypedRepo' | 'ChoseBase'; readonly text: string }
  | { readonly type: 'ChoseRepo' | 'OpenedFolder'; readonly path: string }
  | { readonly type: 'ToggledPicker' | 'LeftRepoField' | 'Submitted' }
  | { readonly type: 'AddedFiles'; readonly files: readonly File[] }
  | { readonly type: 'RemovedFile'; readonly filename: string }
