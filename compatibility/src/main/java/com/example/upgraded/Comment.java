package com.example.upgraded;

/** What a form sends. */
public record Comment(String id, String text) {}
