"""What any long job needs: the store, atomic files, locks, memory, seeds and one pool of workers."""
