"""Computing tasks, here or on other cores or machines. It knows no method and no metric."""
