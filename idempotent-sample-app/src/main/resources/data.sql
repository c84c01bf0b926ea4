insert into products (name, price, stock) values ('Teapot', 1900, 100);
insert into wallets (user_id, balance) values ('u1', 10000);
