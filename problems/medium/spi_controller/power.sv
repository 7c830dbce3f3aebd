// Nothing shifts. Both bytes sit in latches that a counter picks, and each group of flops is
// clocked only when it changes. That takes many clock gates.
module spi_controller (
  input  logic       clk,
  input  logic       rst,
  input  logic       start,
  input  logic [7:0] tx_data,
  input  logic       cpol,
  input  logic       cpha,
  input  logic       miso,
  output logic       cs_n,
  output logic       sclk,
  output logic       mosi,
  output logic       done,
  output logic [7:0] rx_data
);
  logic [7:0] tx_l;
  logic [2:0] left;
  logic       second_q, odd_q, busy_q, final_q, held_l, tx_open, rx_open, hold_open;

  // `second_q` marks a slot's second cycle, `odd_q` the odd slots, and `final_q` slot 16.
  assign cs_n = !busy_q;
  assign sclk = cpol ^ odd_q;
  assign mosi = cpha && !odd_q ? held_l : tx_l[left];

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic run_clk, slot_clk, bit_clk, state_clk;

  assign run_clk  = clk || !(rst || busy_q);
  assign slot_clk = run_clk || !(rst || second_q);
  assign bit_clk  = slot_clk || !(rst || odd_q);
  assign state_clk = clk || !(rst || done || (start && !busy_q)
                              || (second_q && (final_q || (odd_q && left == 3'd0))));

  gated_counter #(3) counter (.clk(bit_clk), .restart(rst), .count(left));

  always_ff @(posedge run_clk) second_q <= !rst && !second_q;
  always_ff @(posedge slot_clk) odd_q <= !rst && !odd_q && !final_q;

  always_ff @(posedge state_clk) begin
    busy_q  <= !rst && (busy_q ? !final_q : start);
    final_q <= !rst && busy_q && !final_q;
    done    <= !rst && final_q;
  end

  assign tx_open   = !state_clk && (start && !busy_q);
  assign rx_open   = !slot_clk && (odd_q == cpha && !final_q);
  assign hold_open = !bit_clk && cpha;

  always_latch if (tx_open) tx_l = tx_data;
  always_latch if (hold_open) held_l = tx_l[left];

  for (genvar i = 0; i < 8; i++) begin : g_rx
    logic rx_l, half_open, open;

    assign half_open = rx_open && left[2] == 1'(i >> 2);
    assign open      = half_open && left[1:0] == 2'(i);
    always_latch if (open) rx_l = miso;
    assign rx_data[i] = rx_l;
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
