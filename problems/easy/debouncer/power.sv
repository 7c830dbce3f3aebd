// No flop is clocked while the button agrees with the level, and each higher bit of the counter
// only when it changes. The lowest bit also serves as `pressed`. That takes a gate for nearly every
// flop.
module debouncer (
  input  logic clk,
  input  logic rst,
  input  logic button,
  output logic level,
  output logic pressed
);
  logic [4:0] left;
  logic       counting_q, odd_q, differs, done;

  // The count starts at the second cycle of a run. No smaller one has all the ones of 58.
  assign differs = button != level;
  assign done    = counting_q && left[4:2] == 3'd0 && !left[0];
  assign pressed = odd_q && !counting_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic awake_clk, pair_clk;

  assign awake_clk = clk || !(rst || differs || counting_q || odd_q);
  assign pair_clk  = awake_clk || !(odd_q || !counting_q);

  gated_counter #(5) counter (.clk(pair_clk), .restart(!counting_q), .count(left));

  always_ff @(posedge awake_clk) begin
    counting_q <= !rst && differs && !done;
    odd_q      <= !rst && differs && counting_q && !odd_q && !(done && level);
    level      <= !rst && (done ? button : level);
  end
endmodule

// Counts down, and clocks a bit only when it changes. `restart` sets all bits.
module gated_counter #(
  parameter int Width = 4
) (
  input  logic             clk,
  input  logic             restart,
  output logic [Width-1:0] count
);
  for (genvar i = 0; i < Width; i++) begin : g_bit
    logic bit_clk, bit_d, bit_q;

    if (i == 0) assign bit_clk = clk;
    else assign bit_clk = g_bit[i-1].bit_clk || !g_bit[i-1].bit_d;

    assign bit_d    = restart || !bit_q;
    assign count[i] = bit_q;

    always_ff @(posedge bit_clk) bit_q <= bit_d;
  end
endmodule
