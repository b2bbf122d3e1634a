'use strict';
module.exports = [
  require('@eslint/js').configs.recommended,
  { languageOptions: { sourceType: 'commonjs', globals: require('globals').node } },
  { rules: { 'no-unused-vars': ['error', { caughtErrorsIgnorePattern: '^_' }] } },
];
