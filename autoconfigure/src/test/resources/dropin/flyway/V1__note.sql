create table note (id int);
insert into note values (1);
