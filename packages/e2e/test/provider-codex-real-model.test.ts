import { conformance } from './support/conformance.js'
import { codexWithRealModel } from './support/programs/codex.js'

conformance('codex', codexWithRealModel).run()
