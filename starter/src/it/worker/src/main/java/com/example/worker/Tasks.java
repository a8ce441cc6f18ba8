package com.example.worker;

import org.springframework.data.jpa.repository.JpaRepository;

public interface Tasks extends JpaRepository<Task, Long> {}
