import js from '@eslint/js'
import globals from 'globals'
import typescript from 'typescript-eslint'

const source = ['packages/*/src/**/*.ts']

/** The domain and the page's updates get time and chance as arguments. */
const pure = ['packages/domain/src/**', 'packages/ui/src/{app,core,features,pages}/**/*.ts']

export default typescript.config(
  { ignores: ['**/dist', 'scripts/cluster/temporal', 'scripts/forge/gitea'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-namespace': ['error', { allowDeclarations: true }],
      '@typescript-eslint/no-unused-vars': [
        'error',
        { argsIgnorePattern: '^_', ignoreRestSiblings: true },
      ],
    },
  },
  {
    files: source,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: pure,
    rules: {
      'no-restricted-globals': ['error', 'process', 'fetch', 'crypto', 'window', 'document'],
      'no-restricted-syntax': [
        'error',
        { selector: 'AwaitExpression', message: 'Pure code does no I/O.' },
        {
          selector:
            "NewExpression[callee.name='Date'][arguments.length=0], MemberExpression[object.name='Date'][property.name='now'], MemberExpression[object.name='Math'][property.name='random']",
          message: 'Pure code reads no clock and draws no random number.',
        },
      ],
    },
  },
)
