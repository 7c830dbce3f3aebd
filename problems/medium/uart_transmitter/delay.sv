// Tokens replace both counters, and the byte sits behind a clock gate. A pipeline picks each next
// bit and the parity while the present one is sent. No flop is far from the next, but there are
// many.
module uart_transmitter (
  input  logic       clk,
  input  logic       rst,
  input  logic       valid,
  input  logic [7:0] data,
  input  logic       parity_enable,
  input  logic       parity_odd,
  output logic       ready,
  output logic       tx
);
  logic [9:0] place_q;
  logic [8:0] picked_n_q;
  logic [7:0] data_n_q;
  logic [4:0] timer_q;
  logic [3:0] pairs_q;
  logic [2:0] groups_q;
  logic [1:0] quads_q, stops_n_q;
  logic       load_q, idle_q, waiting_q, ticking_n_q, tick_q, with_parity_q, odd_q, even_q, zero_q;
  logic       parity_zero_q, one_q, stop_q, done_q, low_q, stopping_q;

  assign ready = idle_q;
  assign tx    = !low_q;

  logic load_en_l, load_clk;
  always_latch if (!clk) load_en_l = load_q;
  assign load_clk = clk & load_en_l;

  logic bit_en_l, bit_clk;
  always_latch if (!clk) bit_en_l = rst || !ticking_n_q;
  assign bit_clk = clk & bit_en_l;

  always_ff @(posedge load_clk) begin
    {with_parity_q, odd_q, data_n_q} <= {parity_enable, parity_odd, ~data};
  end

  // Bit 0 of `place_q` marks the start bit. The timer's token is a 0 in the odd places.
  always_ff @(posedge bit_clk) begin
    place_q <= rst ? 10'd0 : {place_q[8:0], waiting_q && valid};
    low_q   <= !rst && (waiting_q ? valid : !one_q);
  end

  always_ff @(posedge clk) begin
    timer_q     <= rst ? 5'b01010 : {~timer_q[3:0], (waiting_q && valid) || tick_q};
    tick_q      <= !rst && timer_q[4] && !done_q;
    done_q      <= !rst && !timer_q[3] && stop_q;
    ticking_n_q <= !(rst || timer_q[4] || (load_q && !valid));
    idle_q      <= rst || done_q || (idle_q && !valid);
    load_q      <= rst || done_q || (load_q && !valid);
    waiting_q   <= rst || done_q || (waiting_q && !valid);

    pairs_q       <= data_n_q[7:4] ^ data_n_q[3:0];
    quads_q       <= pairs_q[3:2] ^ pairs_q[1:0];
    even_q        <= ^quads_q;
    zero_q        <= even_q == odd_q;
    parity_zero_q <= zero_q && with_parity_q;

    picked_n_q <= ~(place_q[8:0] & {parity_zero_q, data_n_q});
    groups_q   <= ~{&picked_n_q[8:6], &picked_n_q[5:3], &picked_n_q[2:0]};
    one_q      <= groups_q == 3'd0;

    stops_n_q <= ~{place_q[9] && !with_parity_q, stopping_q && with_parity_q};
    stop_q    <= !(&stops_n_q);
  end

  always_ff @(posedge bit_clk) stopping_q <= !rst && place_q[9] && with_parity_q;
endmodule
