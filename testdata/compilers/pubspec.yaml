name: store
