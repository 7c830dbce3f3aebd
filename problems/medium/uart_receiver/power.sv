// The start bit marks the end of the shift register, which is clocked once a bit. Each bit of the
// timer gates the clock of the next, and the samples are clocked only when they change. That takes
// five clock gates.
module uart_receiver (
  input  logic       clk,
  input  logic       rst,
  input  logic       rx,
  output logic       valid,
  output logic [7:0] data,
  output logic       frame_error
);
  logic [9:0] frame_q;
  logic       ones_q, twos_q, fours_q, previous_q, earlier_q, vote, tick, empty, idle, finish;

  // The timer waits at 2, and the last sample of a bit is at 7.
  assign vote   = (earlier_q && previous_q) || (rx && (earlier_q || previous_q));
  assign tick   = ones_q && twos_q && fours_q;
  assign empty  = &frame_q[9:1];
  assign idle   = (empty || valid) && !fours_q && !ones_q;
  assign finish = rst || (fours_q && twos_q && (!frame_q[1] || (vote && empty)));

  assign {frame_error, data, valid} = {!frame_q[9], frame_q[8:1], !frame_q[0]};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic edge_clk, twos_clk, fours_clk, earlier_clk, frame_clk;

  assign edge_clk    = clk || !(rst || rx != previous_q);
  assign twos_clk    = clk || !(rst || ones_q);
  assign fours_clk   = twos_clk || !(rst || twos_q);
  assign earlier_clk = twos_clk || !(rst || rx != earlier_q);
  assign frame_clk   = clk || !(rst || valid || tick);

  always_ff @(posedge clk) ones_q <= !rst && !ones_q && (!idle || (previous_q && !rx));
  always_ff @(posedge twos_clk) twos_q <= finish || !twos_q;
  always_ff @(posedge fours_clk) fours_q <= !rst && !fours_q;
  always_ff @(posedge edge_clk) previous_q <= rx;
  always_ff @(posedge earlier_clk) earlier_q <= rx;
  always_ff @(posedge frame_clk) frame_q <= {vote, frame_q[9:1]} | {10{rst || valid}};
endmodule
