claims: {}
