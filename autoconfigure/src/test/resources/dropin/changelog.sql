--liquibase formatted sql

--changeset test:1
create table note (id int);
insert into note values (1);
