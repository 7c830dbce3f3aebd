// Each flop is clocked only when it may change: the edge detector at an edge, the timer until it
// runs out, its upper bits more seldom, and the byte once a bit. Gates have half a cycle.
module ps2_receiver (
  input  logic       clk,
  input  logic       rst,
  input  logic       ps2_clk,
  input  logic       ps2_data,
  output logic       valid,
  output logic [7:0] code,
  output logic       extended,
  output logic       released,
  output logic       error
);
  logic [7:0] byte_q;  // the start bit marks its end
  logic [1:0] fine, fine_n_q, top_q;  // in Gray code
  logic       middle_q, previous_q, busy_q, full_q, late_q, good_q;
  logic       moved, fall, clear, done, prefix, remember, expired;

  // {full_q, late_q} is 00 during the byte, 10 before the parity bit, 11 before the stop bit, and
  // 01 after it. Until then `good_q` is the parity of the zeros.
  assign done     = late_q && !full_q;
  assign moved    = rst || ps2_clk != previous_q;
  assign fall     = previous_q && !ps2_clk && !rst;
  assign clear    = rst || previous_q && !ps2_clk;
  assign fine     = ~fine_n_q;
  assign code     = byte_q;
  assign prefix   = {code[7:5], code[3:0]} == 7'b111_0000;
  assign remember = good_q && prefix && !rst;
  assign valid    = done && good_q && !prefix;
  assign error    = done && !good_q;
  assign expired  = {top_q, middle_q, fine} == 5'b10_1_01;

  // The enables change only while the clock is high, so they need no latches.
  logic fine_clk, edge_clk, middle_clk, top_clk, frame_clk, prefix_clk, byte_clk;
  assign fine_clk   = !clk && (moved || busy_q);
  assign edge_clk   = fine_clk && moved;
  assign middle_clk = fine_clk && (clear || fine == 2'b10);
  assign top_clk    = middle_clk && (rst || (clear ? top_q != 2'b00 : middle_q));
  assign frame_clk  = fine_clk && (clear || done || expired);
  assign byte_clk   = frame_clk && !(full_q && !rst && !(expired && !fall));
  assign prefix_clk = frame_clk && (rst || done);

  always_ff @(negedge edge_clk) previous_q <= ps2_clk && !rst;
  always_ff @(negedge fine_clk) fine_n_q <= clear ? 2'b11 : {fine_n_q[0], !fine_n_q[1]};
  always_ff @(negedge middle_clk) middle_q <= !clear && !middle_q;
  always_ff @(negedge top_clk) top_q <= clear ? 2'b00 : {top_q[0], !top_q[1]};

  // `fall` changes far more often than a frame ends, so it is kept away from the byte.
  logic wipe;
  assign wipe = rst || done || expired && !fall;

  always_ff @(negedge byte_clk) byte_q <= {ps2_data, byte_q[7:1]} | {8{wipe}};

  always_ff @(negedge frame_clk) begin
    busy_q <= !wipe;
    full_q <= !wipe && !late_q && (full_q || !code[0]);
    late_q <= !wipe && full_q;
    good_q <= !wipe && (ps2_data ? good_q : !good_q && !late_q);
  end

  always_ff @(negedge prefix_clk) begin
    extended <= remember && (extended || !code[4]);
    released <= remember && (released || code[4]);
  end
endmodule
