"""Alembic's entry point. The store passes in a connection whose transaction it has begun."""

from alembic import context

context.configure(**context.config.attributes, transactional_ddl=True)
context.run_migrations()
