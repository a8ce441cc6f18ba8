-- pgbench's tables at scale 1. Free space in each page lets an update stay there, so the data ages slowly.
create table poolsizing_sample.branches (bid int primary key, balance bigint not null);
create table poolsizing_sample.tellers (tid int primary key, balance bigint not null);
create table poolsizing_sample.accounts (aid int primary key, balance bigint not null, filler char(84) not null)
    with (fillfactor = 90);

insert into poolsizing_sample.branches values (1, 0);
insert into poolsizing_sample.tellers select n, 0 from generate_series(1, 10) n;
insert into poolsizing_sample.accounts select n, 0, '' from generate_series(1, 100000) n;

analyze poolsizing_sample.accounts;
