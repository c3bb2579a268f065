import type { Folder, RepoInfo } from '@baton/shared'
import type { Upload } from '../../app/commands.js'
import type { Remote } from '../../app/remote.js'

export interface Model {
  readonly description: string
  /** Null until the user or the server has named one. */
  readonly repo: string | null
  /** What the server says of `repo`. Null while that is blank or still being typed. */
  readonly repoInfo: Remote<RepoInfo> | null
  /** Blank for the branch that is checked out. */
  readonly baseBranch: string
  /** The folder that the picker shows, when it is open. */
  readonly picker: Remote<Folder> | null
  readonly uploads: readonly Upload[]
  readonly saving: boolean
  readonly failure: string | null
}
