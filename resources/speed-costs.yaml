usual: {}
scaled: {}
