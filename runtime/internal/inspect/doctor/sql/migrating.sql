-- The grant that this role lacks to create cindex's schemas.
SELECT format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
WHERE NOT has_database_privilege(current_database(), 'CREATE')
